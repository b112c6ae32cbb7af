"""Helpers for tests of the sources that read whole days."""

from tests.fakes.server import ago

DAY = ago(8).date()


def only(kind, records):
    return [record for record in records if isinstance(record, kind)]


def answer_first(fake, *responses):
    """The fake gives these to its next data pages, then answers by itself again."""
    waiting = list(responses)
    fake.intercept = lambda request: fake.is_data_page(request) and waiting and waiting.pop(0)


def edit_pages(fake, edit):
    """`edit` may change the body of each data page."""

    def intercept(request):
        response = fake.answer(request)
        if fake.is_data_page(request):
            edit(response.body)
        return response

    fake.intercept = intercept


def data_pages(fake):
    return [request for request in fake.requests if fake.is_data_page(request)]
