"""A Google Sheet: its published and shared links, and the Sheets API."""

import re
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import NamedTuple
from urllib.parse import unquote

from tests.fakes.google_auth import FakeGoogle, error, invalid, unknown_keys
from tests.fakes.server import Response

DOCUMENTS = "https://docs.google.com/spreadsheets/d"
_HTML = {"Content-Type": "text/html; charset=utf-8"}


class Formatted(NamedTuple):
    """A cell with a format of its own."""

    value: object
    shown: str


@dataclass
class Tab:
    id: int
    title: str
    cells: list = field(default_factory=list)  # rows of text, numbers, dates and Formatted
    hidden: bool = False


class FakeSheet(FakeGoogle):
    source_type = "sheet"
    scope = "spreadsheets.readonly"
    is_public = True

    def __init__(self):
        super().__init__()
        self.text = ""  # what the links give
        self.tabs = [Tab(0, "Costs")]  # what the API gives

    def settings(self):
        return {"url": f"{DOCUMENTS}/e/2PACX-key/pub?gid=0&single=true&output=csv"}

    def is_data_page(self, request):
        return request.path.startswith(("/download/", "/v4/"))

    def answer(self, request):
        if request.path.startswith(("/token", "/v4/")):
            return super().answer(request)
        if request.path == "/download/signed":
            return Response(self.text.encode(), headers={"Content-Type": "text/csv"})
        if not re.match("/spreadsheets/d/(e/2PACX-key|doc-1)/", request.path):
            return Response(b"<html>Not found</html>", 404, _HTML)
        if self.is_public and "csv" in (request.query.get("output"), request.query.get("format")):
            moved = {"Location": "https://doc-0s.googleusercontent.com/download/signed?n=1"}
            return Response(b"<html>Moved</html>", 307, _HTML | moved)
        return Response(b"<!DOCTYPE html><title>Sign in</title>", headers=_HTML)

    def answer_signed_in(self, request):
        match request.path.split("/")[3:]:
            case ["doc-1"]:
                return self._properties(request.query)
            case ["doc-1", "values", cells]:
                return self._values(unquote(cells), request.query)
        return error(403, "PERMISSION_DENIED", "The caller does not have permission")

    def _properties(self, query):
        if query.get("fields", "sheets.properties") != "sheets.properties":
            return invalid("Invalid field selection")
        tabs = [
            {"sheetId": tab.id, "title": tab.title, "index": index}
            | ({"hidden": True} if tab.hidden else {})
            for index, tab in enumerate(self.tabs)
        ]
        found = Response({"sheets": [{"properties": tab} for tab in tabs]})
        return unknown_keys(query, "fields", "ranges", "includeGridData") or found

    def _values(self, cells, query):
        options = ("valueRenderOption", "dateTimeRenderOption", "majorDimension")
        if refusal := unknown_keys(query, *options):
            return refusal
        ranges = {"'{}'".format(tab.title.replace("'", "''")): tab for tab in self.tabs}
        ranges["A:ZZ"] = next(tab for tab in self.tabs if not tab.hidden)
        if cells not in ranges:
            return invalid(f"Unable to parse range: {cells}")
        is_exact = query.get("valueRenderOption") == "UNFORMATTED_VALUE"
        rows = [list(map(_exact if is_exact else _shown, row)) for row in ranges[cells].cells]
        return Response({"majorDimension": "ROWS"} | ({"values": rows} if rows else {}))


def _exact(cell):
    cell = cell.value if isinstance(cell, Formatted) else cell
    return (cell - date(1899, 12, 30)).days if isinstance(cell, date) else cell


def _shown(cell):
    if isinstance(cell, Formatted):
        return cell.shown
    if isinstance(cell, date):
        return f"{cell:%d/%m/%Y}"
    return f"R$ {cell:.2f}".replace(".", ",") if isinstance(cell, Decimal) else str(cell)
