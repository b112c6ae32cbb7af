"""What both an import and a report say of Kiwify's sales abroad."""

from netroas.support.translation import t


def abroad_doubt() -> str:
    return t(
        "Sales abroad count at their list price less fees. Kiwify paid them out in another "
        "currency at its own rate, so their profit is approximate."
    )
