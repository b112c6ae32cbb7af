-- As silver.priced_sales, with a row for all the payments of a day, tracking, source, kind, product
-- and affiliate. It knows only the latest commit, and is null in what belongs to one payment.
-- Sales that are too large to sum get silver.priced_sales in its place.
select
    day, tracking_key, source, evidence, kind, product, affiliate, lacks_rate, has_stale_rate,
    channel, account, campaign_key, campaign_id, campaign, adset_key, adset_id, adset, ad_key,
    ad_id, ad, reason,
    orders, checkouts, approvals, units, gross_revenue, refunds, chargebacks, net_revenue,
    renewal_revenue, pending, disputed, fees, taxes, product_cost, shipping_cost, profit,
    -- That of the payment that came furthest.
    case when captured > 0 then 'paid' when failed < payments then 'pending' else 'failed' end
        as status,
    case when uncosted > 0 then '' end as uncosted,
    cast(null as text) as order_method, cast(null as timestamptz) as timed_at,
    cast(null as text) as original_currency,
    null as ref, null as payment_id, null as customer, null as leads_order, null as is_purchase,
    null as original_revenue, null as original_fee, null as fee_currency,
    null as original_commission, null as commission_currency, null as original_cost,
    null as cost_currency, null as original_shipping, null as shipping_currency
from silver.latest_sums
left join silver.known_attributions on tracking_key = origin_key
