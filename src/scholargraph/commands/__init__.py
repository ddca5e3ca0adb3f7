"""What each command does to a store, behind the methods of `ScholarGraph`."""
