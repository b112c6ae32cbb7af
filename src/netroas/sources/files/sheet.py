"""A Google Sheet, by its published or shared link or, with credentials, through the Sheets API."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote, urljoin, urlsplit

from netroas.sources.base import Json, TableSettings, TableSource
from netroas.sources.http.client import Client, Reply
from netroas.sources.http.google_auth import GoogleClient
from netroas.sources.http.paging import rows_in
from netroas.sources.http.payloads import mapping
from netroas.support.errors import InvalidValueError, SourceError
from netroas.support.translation import t

MOST_REDIRECTS = 5
DOCUMENT = r"/spreadsheets/(?:u/\d+/)?d/(?!e/)([\w-]+)"
SERIAL_ORIGIN = date(1899, 12, 30)
SERIAL_DAYS = range(29_221, 73_051)  # the years 1980 to 2099


class SheetSettings(TableSettings, kw_only=True, frozen=True):
    url: str
    tab: str | None = None
    client_id_env: str = "GOOGLE_CLIENT_ID"
    client_secret_env: str = "GOOGLE_CLIENT_SECRET"
    refresh_token_env: str | None = None
    key_file: str | None = None

    def __post_init__(self) -> None:
        if not re.match(r"https?://[^/]", self.url):
            raise InvalidValueError("url must be the sheet's whole address, from https:// on")
        if not self.has_credentials:
            if self.tab:
                raise InvalidValueError(
                    "tab needs credentials. Without them, use that tab's own url"
                )
        elif not re.search(DOCUMENT, self.url):
            raise InvalidValueError(
                "with credentials, url must be the address that the open sheet has"
            )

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
                raise _not_public()
            host = f"{link.scheme}://{link.netloc}"
            client = Client(
                self, t("The sheet's host"), host, credential="url", check_reply=_check_reply
            )
            try:
                target = f"{link.path}?{link.query}".removesuffix("?")
                return client.request("GET", target, is_json=False).content
            except _MovedError as moved:
                url = urljoin(url, str(moved))
        raise SourceError("The sheet's url redirects too many times. Check it.")

    def _cells(self) -> tuple[list[list[Any]], list[list[Any]]]:
        """Each cell's exact value, and how it is shown: only that tells a date from a number."""
        client = GoogleClient(
            self,
            "Google Sheets",
            "https://sheets.googleapis.com",
            scope="spreadsheets.readonly",
            check_error=self._check_tab,
        )
        document = f"/v4/spreadsheets/{re.findall(DOCUMENT, self.settings.url)[0]}"
        tab = self.settings.tab
        if not tab and (tab_id := _tab_id(self.settings.url)):
            tab = _title_of(tab_id, client.get(document, {"fields": "sheets.properties"}))
        # A range without a title is of the first visible tab.
        cells = "'{}'".format(tab.replace("'", "''")) if tab else "A:ZZ"
        path = f"{document}/values/{quote(cells, safe='')}"
        exact = {"valueRenderOption": "UNFORMATTED_VALUE", "dateTimeRenderOption": "SERIAL_NUMBER"}
        return client.get(path, exact).get("values", []), client.get(path).get("values", [])

    def _check_tab(self, error: Json) -> None:
        if self.settings.tab and "Unable to parse range" in str(error.get("message")):
            raise SourceError("The sheet has no tab named {tab}.", tab=self.settings.tab)


def _title_of(tab_id: str, document: Json) -> str:
    """A tab keeps its id when it is moved or renamed, so even 0 need not be the first."""
    tabs = [mapping(tab, "properties") for tab in rows_in(document, "sheets")]
    titles = {tab.get("sheetId", 0): str(tab.get("title")) for tab in tabs}
    if title := titles.get(int(tab_id)):
        return title
    raise SourceError(
        "The sheet has no tab with the url's gid={id}. Copy the address of the open tab, or "
        "set tab to one of: {tabs}.",
        id=tab_id,
        tabs=", ".join(titles.values()),
    )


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
    address = url.partition("#")[0]
    if tab and "/spreadsheets/" in page and "?" in address and not _tab_id(address):
        return f"{address}&gid={tab}"  # what follows a # is never sent
    return url


def _check_reply(reply: Reply) -> None:
    if 300 <= reply.status < 400 and "location" in reply.headers:
        raise _MovedError(reply.headers["location"])
    if reply.status in (400, 404, 410):
        raise SourceError(
            "No sheet or tab is at this url (HTTP {status}). Copy it again.", status=reply.status
        )
    is_page = "html" in reply.headers.get("content-type", "") or re.match(
        rb"(?i)\W*<(!doctype html|html)", reply.content[:1000]
    )
    if reply.status in (401, 403) or (reply.status == 200 and is_page):
        raise _not_public()


def _not_public() -> SourceError:
    return SourceError(
        "The sheet's url gives a sign-in or other web page, not data. Publish the sheet as "
        "CSV, share it with anyone who has the link, or set key_file or refresh_token_env to "
        "read it privately."
    )


def _write_workbook(path: Path, exact: list[list[Any]], shown: list[list[Any]]) -> None:
    """A workbook keeps numbers as numbers, where a CSV would leave 1.250 to be guessed."""
    from xlsxwriter import Workbook

    with Workbook(path, {"constant_memory": True, "tmpdir": path.parent}) as workbook:
        # The same cells must make the same file.
        workbook.set_properties({"created": datetime(2000, 1, 1, tzinfo=UTC)})
        as_date = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        sheet = workbook.add_worksheet()
        if len(exact) > sheet.xls_rowmax:
            raise SourceError("The tab goes past row {n}. Split it in two.", n=sheet.xls_rowmax)
        for number, (cells, texts) in enumerate(zip_longest(exact, shown, fillvalue=())):
            for column, (cell, text) in enumerate(zip_longest(cells, texts)):
                if type(cell) in (int, Decimal):
                    spelling = as_date if _is_date(cell, str(text)) else None
                    sheet.write_number(number, column, cell, spelling)
                elif cell not in ("", None):
                    sheet.write_string(number, column, str(cell))


def _is_date(number: int | Decimal, shown: str) -> bool:
    """Whether the cell shows the day that its number stands for, and not the number itself."""
    if int(number) not in SERIAL_DAYS:
        return False
    parts = re.findall("[0-9]+", shown)
    if "/" not in shown and "".join(parts).startswith((str(int(number)), str(int(number) + 1))):
        return False
    day = SERIAL_ORIGIN + timedelta(days=int(number))
    # Any two will do, since the month may be a word and the year left out.
    return sum(int(part) in (day.day, day.month, day.year, day.year % 100) for part in parts) >= 2
