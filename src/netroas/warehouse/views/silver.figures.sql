-- Payments, lines of spend and sign-ups stacked, so that each figure is a plain sum. Joining them
-- would multiply revenue by the days of spend. A figure is null on the sides that lack it.
select
    true as is_sale, day, source, account, channel, campaign_key, campaign_id, campaign, adset_key,
    adset_id, adset, ad_key, ad_id, ad, original_currency, lacks_rate, has_stale_rate, profit,
    -- Of a payment.
    ref, payment_id, tracking_key, reason, status, order_method as method, kind, product, affiliate,
    customer, leads_order, is_purchase, original_revenue, original_fee, fee_currency,
    original_commission, commission_currency, orders,
    gross_revenue, refunds, chargebacks, net_revenue, renewal_revenue, pending, disputed, fees,
    taxes, product_cost, timed_at, placed_by() as evidence,
    checkouts, approvals, units, shipping_cost, cast(null as text) as sku, uncosted, original_cost,
    cost_currency, original_shipping, shipping_currency,
    -- Of spend.
    null as line_key, null as timezone, null as spread_from, null as spread_to,
    null as original_spend, null as spend, null as ad_tax, null as impressions, null as clicks,
    null as platform_revenue,
    cast(null as integer) as leads
from silver.priced_sales

union all

select
    false, day, source, source, channel, campaign_key, campaign_id, campaign, adset_key,
    adset_id, adset, ad_key, ad_id, ad, original_currency, lacks_rate, has_stale_rate, profit,
    null, null, null, null, null, null, null, null, null,
    null, null, null, null, null, null,
    null, null, null,
    null, null, null, null, null, null, null, null,
    null, null, null, null, null, null,
    null, null, null, null, null, null,
    null, null,
    line_key, timezone, spread_from, spread_to,
    original_spend, spend, ad_tax, impressions, clicks,
    platform_revenue, null
from silver.priced_spend

union all

select
    false, day, source, account, channel, campaign_key, campaign_id, campaign, adset_key,
    adset_id, adset, ad_key, ad_id, ad, null, false, false, null,
    null, null, null, null, null, null, null, null, null,
    null, null, null, null, null, null,
    null, null, null,
    null, null, null, null, null, null, null, null,
    null, null, case when not is_date_only then created_at end, null, null, null,
    null, null, null, null, null, null,
    null, null,
    null, null, null, null,
    null, null, null, null, null,
    null, 1
from silver.known_leads
left join silver.known_attributions using (origin_key)
where is_counted
