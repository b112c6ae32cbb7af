"""Words as people write them: any case, with or without accents, in English or Portuguese."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import polars as pl

STATUSES = {
    "pending": "pending|waiting|waiting_payment|awaiting payment|processing|in_process|authorized|"
    "pendente|aguardando|aguardando pagamento|pagamento pendente|em análise|em aberto|"
    "processando|em processamento|boleto impresso|boleto gerado|pix gerado|autorizado",
    "failed": "failed|refused|declined|rejected|cancelled|canceled|expired|voided|falhou|falha|"
    "falho|recusado|recusada|rejeitado|rejeitada|negado|negada|cancelado|cancelada|expirado|"
    "expirada|reprovado|reprovada",
    "paid": "paid|approved|succeeded|complete|completed|captured|partially_refunded|pago|paga|"
    "aprovado|aprovada|completo|completa|concluído|concluída|confirmado|confirmada|"
    "parcialmente reembolsado|reembolsado parcialmente|reembolso parcial",
    "disputed": "disputed|in dispute|in_mediation|em disputa|disputa|disputado|disputada|"
    "contestado|contestada|em contestação|em mediação",
    "refunded": "refunded|reembolsado|reembolsada|reembolso|estornado|estornada|estorno|"
    "devolvido|devolvida",
    "charged_back": "charged_back|chargeback",
}
KINDS = {
    "main": "main|principal|produto principal",
    "bump": "bump|order bump",
    "upsell": "upsell|downsell",
    "renewal": "renewal|renovação|recorrência|recorrente",
}
# What stands in a cell that has no value.
PLACEHOLDERS = ["", "-", "--", "–", "—", "(none)", "NULL", "null", "[]"]
# These may also mean that a value was lost, so they are blank only where no money depends on it.
NOT_AVAILABLE = ["N/A", "n/a", "NaN", "nan"]

_LINKING_WORDS = {"de", "da", "do", "das", "dos"}
_CARD = re.compile(
    "card|cartao|credit|debit|tarjeta|visa|master|amex|americanexpress|^elo$|hiper|diners|"
    "discover|jcb|applepay|googlepay|shopifypayments"
)


def unaccented(text: str) -> str:
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.lower())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@lru_cache(maxsize=8192)
def fold(text: str) -> str:
    """What is left to compare: `ID do Pagamento` and `id_pagamento` fold alike."""
    words = re.findall(r"[^\W_]+|%", unaccented(text))
    return "".join(word for word in words if word not in _LINKING_WORDS)


@lru_cache(maxsize=2048)  # every file's header is held against every layout's
def folded(alternatives: str) -> tuple[str, ...]:
    return tuple(fold(text) for text in alternatives.split("|") if text)


def vocabulary(*tables: Mapping[str, str]) -> dict[str, str]:
    """Each folded word with its meaning. Later tables overrule earlier ones."""
    return {
        word: meaning
        for table in tables
        for meaning, words in table.items()
        for word in folded(words)
    }


def method_of(text: str) -> str:
    word = fold(text)
    if "pix" in word or word == "banktransfer":  # as some gateways call Pix
        return "pix"
    if "boleto" in word or word in ("billet", "ticket", "bolbradesco"):
        return "boleto"
    return "card" if _CARD.search(word) else "other"


def each_distinct(
    texts: pl.Series, meaning: Callable[[str], Any], dtype: type[pl.DataType] = pl.String
) -> pl.Series:
    """`meaning` of every text, worked out once for each distinct one."""
    if texts.null_count() == len(texts):
        return pl.Series(texts.name, dtype=dtype).clear(len(texts))
    distinct = texts.unique().drop_nulls()
    meanings = pl.Series([meaning(text) for text in distinct], dtype=dtype)
    return texts.replace_strict(distinct, meanings, default=None, return_dtype=dtype)
