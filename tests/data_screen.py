"""Reads the Data screen and its downloads."""

import csv
import io

from selectolax.lexbor import LexborHTMLParser


class DataScreen:
    def __init__(self, client, site, query=None):
        self._client, self.address = client, f"/projects/{site.address}/data/"
        self.tree = LexborHTMLParser(client.get(self.address, query, follow=True).text)
        self.text = " ".join(self.tree.css_first("main").text().split())

    @property
    def headings(self):
        return [one.text() for one in self.tree.css(".record-table > thead .slot-name")]

    def cells(self, name):
        headings = [one.css_first(".slot-name") for one in self.tree.css(".record-table > thead th")]
        at = next(at for at, one in enumerate(headings, 1) if one and one.text().partition(".")[0] == name)
        return self.tree.css(f".record-table > tbody > tr > td:nth-child({at})")

    def column(self, name):
        return [cell.text().strip() for cell in self.cells(name)]

    def link(self, words):
        return next((one.attributes["href"] for one in self.tree.css("main a") if one.text().strip() == words), None)

    def download(self, words="Download CSV"):
        """The file's name and its bytes."""
        response = self._client.get(self.link(words))
        return response["Content-Disposition"].split('"')[1], response.getvalue()

    def csv(self):
        name, body = self.download()
        return name, list(csv.DictReader(io.StringIO(body.decode("utf-8-sig"))))
