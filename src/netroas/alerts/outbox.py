"""Sending each piece of news once, whichever process comes upon it."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from netroas.alerts.messenger import Message, Messenger
from netroas.warehouse import told
from netroas.warehouse.database import Warehouse

T = TypeVar("T")


class Outbox:
    def __init__(self, warehouse: Warehouse, messenger: Messenger) -> None:
        self._warehouse, self._messenger = warehouse, messenger

    def untold(self, news: Mapping[str, T]) -> dict[str, T]:
        if not news:
            return {}
        with self._warehouse.reading() as session:
            return _without(news, told.among(session, news))

    def tell(self, kind: str, news: Mapping[str, T], wording: Callable[[T], Message]) -> bool:
        """A message for each subject not yet told. False if one reached nobody, and stays due."""
        news = self._claim(kind, news)
        for number, item in enumerate(news.values()):
            if not self._messenger.send(wording(item)):
                return self._release(list(news)[number:])
        return True

    def tell_together(
        self, kind: str, news: Mapping[str, T], wording: Callable[[list[T]], Message]
    ) -> bool:
        """As `tell`, in one message."""
        news = self._claim(kind, news)
        if news and not self._messenger.send(wording(list(news.values()))):
            return self._release(list(news))
        return True

    def _claim(self, kind: str, news: Mapping[str, T]) -> dict[str, T]:
        """Noted before it is sent, or a full disk would have it repeated for ever."""
        if not self.untold(news):  # which spares the write lock
            return {}
        with self._warehouse.writing() as session:
            own = _without(news, told.among(session, news))
            told.note(session, kind, own)
        return own

    def _release(self, subjects: list[str]) -> bool:
        with self._warehouse.writing() as session:
            told.take_back(session, subjects)
        return False


def _without(news: Mapping[str, T], subjects: set[str]) -> dict[str, T]:
    return {subject: item for subject, item in news.items() if subject not in subjects}
