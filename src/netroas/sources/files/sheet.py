"""A Google Sheet, by its published or shared link or, with credentials, through the Sheets API."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote, urljoin, urlsplit

from netroas.errors import SourceError
from netroas.sources.base import TableSettings, TableSource
from netroas.sources.http.client import Client, Reply
from netroas.sources.http.google_auth import GoogleApi

MOST_REDIRECTS = 5
DOCUMENT = r"/spreadsheets/(?:u/\d+/)?d/(?!e/)([\w-]+)"
DATE = re.compile(r"\d{1,4}([/.-])\d\d?\1\d|^\d\d?/\d\d?$")
SERIAL_DAYS = range(29_221, 73_051)  # the years 1980 to 2099
NOT_PUBLIC = (
    "The sheet's url gives a sign-in or other web page, not data. Publish the sheet as CSV, share "
    "it with anyone who has the link, or set key_file or refresh_token_env to read it privately."
)


class SheetSettings(TableSettings, kw_only=True, frozen=True):
    url: str
    tab: str | None = None
    client_id_env: str = "GOOGLE_CLIENT_ID"
    client_secret_env: str = "GOOGLE_CLIENT_SECRET"
    refresh_token_env: str | None = None
    key_file: str | None = None

    def __post_init__(self) -> None:
        if not re.match(r"https?://[^/]", self.url):
            raise ValueError("url must be the sheet's whole address, from https:// on")
        if not self.has_credentials:
            if self.tab:
                raise ValueError("tab needs credentials. Without them, use that tab's own url")
        elif not re.search(DOCUMENT, self.url):
            raise ValueError("with credentials, url must be the address that the open sheet has")
        elif not self.tab and _tab_id(self.url) not in (None, "0"):
            raise ValueError("the Sheets API finds a tab by its name, not by the url. Set tab")

    @property
    def has_credentials(self) -> bool:
        return bool(self.key_file or self.refresh_token_env)


class _MovedError(Exception):
    """A redirect, with its target."""


class Sheet(TableSource[SheetSettings]):
    settings_type = SheetSettings
    example = """\
url = "https://docs.google.com/spreadsheets/d/SHEET_ID/edit#gid=0"  # published, or shared by link
# key_file = "service-account.json"  # reads a private sheet that is shared with this account
# locale = "pt-BR"                   # how the sheet spells numbers and dates, if that is in doubt
"""

    def files(self) -> Iterator[Path]:
        folder = Path(self.resources.enter_context(TemporaryDirectory(prefix="netroas-")))
        if self.settings.has_credentials:
            path = folder / "sheet.xlsx"
            _write_workbook(path, *self._cells())
        else:
            content = self._download()
            path = folder / ("sheet.xlsx" if content.startswith(b"PK\3\4") else "sheet.csv")
            path.write_bytes(content)
        yield path

    def _download(self) -> bytes:
        url = _download_link(self.settings.url)
        for _ in range(MOST_REDIRECTS + 1):
            link = urlsplit(url)
            if link.hostname == "accounts.google.com":
                raise SourceError(NOT_PUBLIC)
            host = f"{link.scheme}://{link.netloc}"
            client = Client(self, "The sheet's host", host, credential="url", judge=_judge)
            try:
                target = f"{link.path}?{link.query}".removesuffix("?")
                return client.request("GET", target, is_json=False).content
            except _MovedError as moved:
                url = urljoin(url, str(moved))
        raise SourceError(f"The sheet's url redirects over {MOST_REDIRECTS} times. Check it.")

    def _cells(self) -> tuple[list[list[Any]], list[list[Any]]]:
        """Each cell's exact value, and how it is shown: only that tells a date from a number."""
        client = GoogleApi(
            self, "Google Sheets", "https://sheets.googleapis.com", scope="spreadsheets.readonly"
        ).client
        document, tab = re.findall(DOCUMENT, self.settings.url)[0], self.settings.tab
        cells = "'{}'".format(tab.replace("'", "''")) if tab else "A:ZZ"
        path = f"/v4/spreadsheets/{document}/values/{quote(cells, safe='')}"
        exact = {"valueRenderOption": "UNFORMATTED_VALUE", "dateTimeRenderOption": "SERIAL_NUMBER"}
        return client.get(path, exact).get("values", []), client.get(path).get("values", [])


def _tab_id(url: str) -> str | None:
    return next(reversed(re.findall(r"[?#&]gid=(\d+)", url)), None)


def _download_link(url: str) -> str:
    """The CSV behind an address that shows the sheet in a browser. Any other is left as it is."""
    tab = _tab_id(url)
    page = re.split("[?#]", url)[0]
    if published := re.fullmatch(r"(.+/d/e/[\w-]+)/pub(html)?", page):
        if "output=" not in url:
            return f"{published[1]}/pub?{f'gid={tab}&single=true&' if tab else ''}output=csv"
    elif shared := re.fullmatch(rf"(.+?){DOCUMENT}(/edit|/view|/htmlview|/preview)?/?", page):
        export = f"{shared[1]}/spreadsheets/d/{shared[2]}/export?format=csv"
        return f"{export}&gid={tab}" if tab else export
    return url


def _judge(reply: Reply) -> None:
    if 300 <= reply.status < 400 and "location" in reply.headers:
        raise _MovedError(reply.headers["location"])
    if reply.status in (400, 404, 410):
        raise SourceError(f"No sheet or tab is at this url (HTTP {reply.status}). Copy it again.")
    is_page = "html" in reply.headers.get("content-type", "") or re.match(
        rb"(?i)\W*<(!doctype html|html)", reply.content[:1000]
    )
    if reply.status in (401, 403) or (reply.status == 200 and is_page):
        raise SourceError(NOT_PUBLIC)


def _write_workbook(path: Path, exact: list[list[Any]], shown: list[list[Any]]) -> None:
    """A workbook keeps numbers as numbers, where a CSV would leave 1.250 to be guessed."""
    from xlsxwriter import Workbook

    dates = {n for row in shown for n, cell in enumerate(row) if DATE.search(str(cell))}
    with Workbook(path, {"constant_memory": True, "tmpdir": path.parent}) as workbook:
        # The same cells must make the same file.
        workbook.set_properties({"created": datetime(2000, 1, 1, tzinfo=UTC)})
        as_date = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        sheet = workbook.add_worksheet()
        if len(exact) > sheet.xls_rowmax:
            raise SourceError(f"The tab has over {sheet.xls_rowmax:,} rows. Split it in two.")
        for number, row in enumerate(exact):
            for column, cell in enumerate(row):
                if type(cell) in (int, Decimal) and abs(cell) < 10**15:
                    is_date = column in dates and int(cell) in SERIAL_DAYS
                    sheet.write_number(number, column, cell, as_date if is_date else None)
                elif cell not in ("", None):
                    sheet.write_string(number, column, str(cell))
