"""Staff tables: who belonged to which unit and when, and so which works a unit is credited with."""
