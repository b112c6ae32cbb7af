-- For BI tools. Columns are only ever added, at the end.
select
    source, payment_id, order_id, day, sold_at, status, method, kind, product, affiliate, customer,
    channel, account, campaign_id, campaign, adset_id, adset, ad_id, ad,
    orders, amount, gross_revenue, refunds, chargebacks, net_revenue, pending, disputed, fees,
    lacks_rate, original_currency, original_amount
from silver.priced_sales
