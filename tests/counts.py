"""Following each count on a page to its works."""

import re
from html.parser import HTMLParser
from urllib.parse import urljoin


class _Links(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.links, self.deferred, self._open = [], [], None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        if "data-fetch" in attributes:
            self.deferred.append(attributes["data-fetch"])
        if tag == "a" and "href" in attributes:
            self._open = {**attributes, "text": ""}
            self.links.append(self._open)

    def handle_data(self, data):
        if self._open:
            self._open["text"] += data

    def handle_endtag(self, tag):
        if tag == "a":
            self._open = None


def html_of(server, path):
    response = server.http.get(path, headers={"accept": "text/html"}, follow_redirects=True)
    assert response.status_code == 200, (path, response.text[-1500:])
    return response


def links_on(server, path):
    """Each link's attributes and text, with its whole address, from a page and the panels that it fetches."""
    response = html_of(server, path)
    found, here = _Links(response.text), str(response.url)
    links = [{**one, "href": urljoin(here, one["href"])} for one in found.links]
    return links + [one for panel in found.deferred for one in links_on(server, urljoin(here, panel))]


def counts_on(server, path):
    """Each count's address, with the number that a reader sees: the last in its label or its text."""
    return {
        (
            one["href"],
            int(re.findall(r"[0-9][0-9,]*", one.get("aria-label") or one["text"])[-1].replace(",", "")),
        )
        for one in links_on(server, path)
        if one.get("class") == "count"
    }


def total_at(server, address):
    """The number of works on /works, or of rows in the named query, that an address leads to."""
    joined = address + "?&"["?" in address]
    if "/queries/" in address:
        return len(server.http.get(joined + "format=json").raise_for_status().json()["results"]["bindings"])
    return server.http.get(joined + "format=json&facet=source").raise_for_status().json()["total"]


def wrong_counts(server, counts):
    return [
        (address, shown, total)
        for address, shown in sorted(counts)
        if (total := total_at(server, address)) != shown
    ]
