"""Mercado Pago's exports."""

from netroas.sources.gateways.mercado_pago.account_report import AccountReport
from netroas.sources.gateways.mercado_pago.sales_report import SalesReport
from netroas.sources.tables.layout import load_layouts

LAYOUTS = load_layouts(__file__, mercado_pago_ledger=AccountReport, mercado_pago_sales=SalesReport)
