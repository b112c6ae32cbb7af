"""`forget`: erases one person from what is stored, and from what is loaded afterwards.

A record that names the person is theirs, and loses its payload, unless it is the sale of another
e-mail address or names them as its affiliate. Then it loses only their address.
"""

import re
from collections.abc import Iterator
from operator import sub
from typing import TYPE_CHECKING

import msgspec
import polars as pl

from netroas.records.frames import Kind, Normalised
from netroas.records.values import TRACKING_FIELDS
from netroas.support.errors import UsageError, unknown
from netroas.support.translation import plural, t
from netroas.warehouse import runs
from netroas.warehouse.commit import committing
from netroas.warehouse.database import Warehouse
from netroas.warehouse.engines.base import Row, Session
from netroas.warehouse.history import erasure
from netroas.warehouse.history.forgotten import (
    ESCAPE,
    MASK,
    WORD,
    Forgotten,
    digest_of,
    pseudonym_of,
)

if TYPE_CHECKING:
    from netroas.sources.tables.reading import Reading

_FREE_TEXT = (*TRACKING_FIELDS, "affiliate", "product", "sku", "query", "page")
_CANDIDATE_COLUMNS = {"row": pl.Int64, "payload": pl.String, "is_anothers": pl.Boolean}


def forget(warehouse: Warehouse, customer: str, source: str | None) -> Row:
    customer = customer.strip()
    is_address = "@" in customer
    if not re.fullmatch(r"[^@\s\0<>,;]+@[^@\s\0<>,;]+|[^@\0]+", customer):
        raise UsageError("Give one whole e-mail address, or a customer's whole identifier.")
    if is_address and source:
        raise UsageError("An e-mail address is forgotten in every source. Leave out --source.")
    with warehouse.writing() as session, committing(session, warehouse.config, "forget") as commit:
        before = erasure.counts(session)
        if is_address:
            customer = customer.lower()
            own, mentions = _mask_address(session, customer)
        else:
            source = _source_of(session, customer, source)
            own, mentions = list(_rejected_of(session, customer, source)), 0
        erasure.erase_customer(commit, customer, source, own)
        is_first_time = Forgotten.stored(session).add(session, customer, source)
        records, payments, shared = map(sub, erasure.counts(session), before)
    warnings = []
    if is_first_time and not records and not mentions:
        message = t(
            "Nothing that is stored names this address, so check its spelling. "
            "It is kept out of later loads all the same."
        )
        warnings.append({"code": "nobody_found", "message": message})
    if shared > 0:
        message = plural(
            "{count} of these payments also names an e-mail address, which stays. If it"
            " is the same person's, forget it too.",
            "{count} of these payments also name an e-mail address, which stays. If it "
            "is the same person's, forget it too.",
            shared,
        )
        warnings.append({"code": "other_address", "message": message})
    return {
        "payments": payments,
        "records_erased": records,
        "records_masked": mentions,
        "warnings": warnings,
    }


def conceal(
    session: Session,
    source: str,
    kind: Kind,
    batch: pl.DataFrame,
    normalised: Normalised,
    reading: "Reading | None" = None,
) -> tuple[pl.DataFrame, Normalised]:
    """A batch that is about to be stored, and its meaning, without the forgotten people."""
    if kind in ("spend", "rates", "unit_costs") or not (forgotten := Forgotten.stored(session)):
        return batch, normalised
    mentions = _mentions(forgotten, batch)
    frames, problems = dict(normalised.frames), normalised.problems
    own: list[int] = []
    if kind in ("sales", "leads"):
        rejected = batch.join(problems, on="row", how="semi")
        own = _rows_of(forgotten, source, _identifiers(rejected, reading))
        others: list[int] = []
        if (sales := frames.get(kind)) is not None:
            own += _rows_of(forgotten, source, sales.select("row", "customer"))
            others = sales.filter(pl.col("customer").str.contains("@"))["row"].to_list()
            if kind == "sales":
                others += _rows_of(forgotten, None, sales.select("row", customer="affiliate"))
        own += set(mentions).difference(others)
    is_own, is_mention = pl.col("row").is_in(own), pl.col("row").is_in(mentions)

    def masked(frame: pl.DataFrame, *names: str) -> pl.DataFrame:
        columns = [name for name in names if name in frame.columns]
        texts = {text for name in columns for text in frame.filter(is_mention)[name] if text}
        masks = {text: forgotten.mask(text) for text in texts}
        return frame.with_columns(pl.col(columns).replace(masks)) if masks else frame

    frames = {name: masked(frame, *_FREE_TEXT) for name, frame in frames.items()}
    if "customer" in frames.get(kind, ()):
        names = frames[kind].filter(is_own)["customer"].drop_nulls().unique()
        pseudonyms = {name: pseudonym_of(name, source) for name in names}
        pseudonym = pl.col("customer").replace_strict(
            pseudonyms, default=None, return_dtype=pl.String
        )
        frames[kind] = frames[kind].with_columns(
            customer=pl.when(~is_own).then("customer"),
            pseudonym=pl.when(is_own).then(pseudonym),
            is_forgotten=pl.when(is_own).then(True),
        )
    problems = masked(problems, "error").with_columns(
        error=pl.when(is_own).then(pl.lit(MASK)).otherwise("error")
    )
    batch = masked(batch.with_columns(payload=pl.when(~is_own).then("payload")), "payload")
    return batch, Normalised(frames, problems)


def _mask_address(session: Session, address: str) -> tuple[list[int], int]:
    """Gives the records that are the person's own, and how many others mentioned the address."""
    person = Forgotten({digest_of(address, None)})
    # A part that no URL encoding changes finds the candidates. Whole addresses then decide.
    needle = max(re.findall("[a-z0-9]+", address.partition("@")[0]), key=len, default="")
    own: list[int] = []
    masked: list[tuple[int, str]] = []
    for rows in erasure.mentions(session, address, needle):
        candidates = pl.DataFrame(rows, _CANDIDATE_COLUMNS, orient="row")
        found = candidates.filter(pl.col("row").is_in(_mentions(person, candidates)))
        for record, payload, is_anothers in found.iter_rows():
            if is_anothers:
                masked.append((record, person.mask(payload)))
            else:
                own.append(record)
    erasure.rewrite_payloads(session, pl.DataFrame(masked, ["id", "payload"], orient="row"))
    # Trackings are stored decoded, where a plus has become a space.
    spaced = re.compile(rf"(?<![\w.'-]){re.escape(address.replace('+', ' '))}(?![\w.-])", re.I)
    erasure.mask_free_text(
        session,
        needle,
        lambda text: person.mask(spaced.sub(MASK, text) if "+" in address else text),
    )
    return own, len(masked)


def _source_of(session: Session, customer: str, named: str | None) -> str:
    """An identifier that is no address may stand for different people in different sources."""
    known = [source["name"] for source in runs.sources(session)]
    if named is not None:
        if named not in known:
            raise unknown("source", named, known)
        return named
    found = erasure.sources_of(session, customer)
    found = found or {name for name in known if any(_rejected_of(session, customer, name))}
    if len(found) > 1:
        raise UsageError(
            "Several sources have a customer with this identifier ({sources}), and they may "
            "be different people. Name one with --source.",
            sources=", ".join(sorted(found)),
        )
    forgotten = Forgotten.stored(session)
    found = found or {name for name in known if forgotten.has(customer, name)}
    if not found:
        raise UsageError(
            "No customer has exactly this identifier. Give it whole, or give the e-mail address."
        )
    return min(found)


def _rejected_of(session: Session, customer: str, source: str) -> Iterator[int]:
    from netroas.sources.tables.reading import Reading

    person = Forgotten({digest_of(customer, source)})
    columns = {"row": pl.Int64, "payload": pl.String, "reading": pl.String}
    rows = erasure.rejected_with(session, customer, source)
    for (stored,), batch in pl.DataFrame(rows, columns, orient="row").group_by("reading"):
        reading = msgspec.json.decode(stored, type=Reading) if stored else None
        yield from _rows_of(person, source, _identifiers(batch, reading))


def _identifiers(rejected: pl.DataFrame, reading: "Reading | None") -> pl.DataFrame:
    """What may be the `customer` of records that could not be read, by `row`."""
    if reading is None:
        texts = pl.col("payload").str.extract_all(r':"[^"@]+"')
        found = rejected.select("row", customer=texts).explode("customer")
        return found.with_columns(pl.col("customer").str.strip_chars(':"'))
    from netroas.sources.layouts import fields_of

    return rejected.select("row", customer=fields_of(reading, rejected).id("customer"))


def _rows_of(forgotten: Forgotten, source: str | None, named: pl.DataFrame) -> list[int]:
    """The rows whose `customer` is forgotten."""
    hits = [name for name in named["customer"].unique() if name and forgotten.has(name, source)]
    return named.filter(pl.col("customer").is_in(hits))["row"].to_list()


def _mentions(forgotten: Forgotten, batch: pl.DataFrame) -> list[int]:
    """The rows whose payload holds a forgotten address."""
    found = pl.col("payload").str.replace_all(ESCAPE, " ").str.extract_all(WORD)
    words = batch.select("row", word=found).explode("word").drop_nulls()
    hits = [word for word in words["word"].unique() if forgotten.mask(word) != word]
    return words.filter(pl.col("word").is_in(hits))["row"].unique().to_list()
