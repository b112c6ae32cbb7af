-- As silver.selected, with a row for each item of an order, and its share of the order's money.
-- The order itself counts under its largest item. Only the columns of `roas` and its warnings.
select *, coalesce(spend_profit, sale_profit) as profit
from (
    select
        *,
        gross_revenue - refunds - chargebacks as net_revenue,
        case
            when kind = 'renewal' then gross_revenue - refunds - chargebacks when is_sale then 0
        end as renewal_revenue,
        case
            when status = 'disputed' then gross_revenue - refunds - chargebacks when is_sale then 0
        end as disputed,
        coalesce(gross_revenue - refunds - chargebacks, 0) - fees - product_cost - shipping_cost
        - taxes as sale_profit
    from (
        select
            is_sale, day, account, channel, campaign_key, campaign_id, campaign, adset_key,
            adset_id, adset, ad_key, ad_id, ad, tracking_key, reason, evidence, status, method,
            kind, timed_at, lacks_rate, has_stale_rate, original_currency, fee_currency,
            commission_currency, cost_currency, shipping_currency, timezone, spread_from,
            original_spend, spend, ad_tax, impressions, clicks, platform_revenue, leads, items.sku,
            case when not is_sale then profit end as spend_profit,
            coalesce(items.product, whole.product) as product,
            case when share_to < 1 then 0 else orders end as orders,
            case when share_to < 1 then 0 else checkouts end as checkouts,
            case when share_to < 1 then 0 else approvals end as approvals,
            case when units > 0 then coalesce(quantity, units) else units end as units,
            control.share(gross_revenue, share_from, share_to) as gross_revenue,
            control.share(refunds, share_from, share_to) as refunds,
            control.share(chargebacks, share_from, share_to) as chargebacks,
            control.share(pending, share_from, share_to) as pending,
            control.share(fees, share_from, share_to) as fees,
            control.share(taxes, share_from, share_to) as taxes,
            control.share(shipping_cost, share_from, share_to) as shipping_cost,
            control.share(original_revenue, share_from, share_to) as original_revenue,
            control.share(original_fee, share_from, share_to) as original_fee,
            control.share(original_commission, share_from, share_to) as original_commission,
            control.share(original_cost, share_from, share_to) as original_cost,
            control.share(original_shipping, share_from, share_to) as original_shipping,
            case
                when items.ref is null or not leads_order then product_cost
                when share_to < 1 then cost
                else product_cost - cost_of_others
            end as product_cost,
            case
                when items.ref is null then uncosted
                when uncosted is not null and not has_own_cost then items.product
            end as uncosted
        -- The offsets keep PostgreSQL from working out a figure again wherever it is named.
        from (
            select * from silver.selected(from_day, to_day, control.without(filters, 'product'))
            offset 0  -- noqa: AM09
        ) as whole
        left join (
            select
                ref, payment_id, sku, product, quantity, share_from, share_to, cost, has_own_cost,
                sum(cost) over (partition by ref) - cost as cost_of_others
            from silver.item_costs
            where day between cast(from_day as date) and cast(to_day as date)
        ) as items using (ref, payment_id)
        offset 0  -- noqa: AM09
    ) as shared
    where control.allows(filters, 'product', product)
) as summed
