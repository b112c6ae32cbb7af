"""What Mercado Pago's words mean, in its API and its exports alike."""

from netroas.records import Method, Status

CYCLE = "recurring_payment"
SALES = ("regular_payment", CYCLE, "pos_payment")
# The description of a buyer's freight that was paid apart from the order.
FREIGHT = "marketplace_shipment"
# The detail of what reads as a refund, though buyer protection paid and the seller kept all.
COVERED = "bpp_covered"

STATUSES: dict[str, Status] = {
    "pending": "pending",
    "in_process": "pending",
    "authorized": "pending",
    "rejected": "failed",
    "cancelled": "failed",
    "approved": "paid",
    "in_mediation": "disputed",
    "refunded": "refunded",
    "charged_back": "charged_back",
}
# The status stays `charged_back` whoever wins, and the detail tells.
CHARGEBACK_OUTCOMES: dict[str, Status] = {
    "in_process": "disputed",
    "settled": "charged_back",
    "reimbursed": "paid",
}
METHODS: dict[str, Method] = {
    "credit_card": "card",
    "debit_card": "card",
    "prepaid_card": "card",
    "bank_transfer": "pix",
    "pix": "pix",
    "ticket": "boleto",
}
