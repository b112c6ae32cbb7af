-- A row per payment that counts, with its campaign, its costs and its profit before ads.
select *, coalesce(net_revenue, 0) - fees - product_cost - taxes as profit
from (
    select
        sales.*,
        channel, account, campaign_key, campaign_id, campaign, adset_key, adset_id, adset, ad_key,
        ad_id, ad, reason,
        coalesce(
            (sales.rate is null and original_revenue > 0)
            or (
                fee_currency != control.currency()
                and (not control.has_rates() or fees.rate is null)
            )
            or (
                commission_currency != control.currency()
                and (not control.has_rates() or commissions.rate is null)
            ),
            false
        ) as lacks_rate,
        control.has_rates()
        and coalesce(sales.is_stale or fees.is_stale or commissions.is_stale, false)
            as has_stale_rate,
        case
            when fee_currency = control.currency() then original_fee
            when control.has_rates() then coalesce(original_fee * fees.rate, 0) else 0
        end + case
            when commission_currency = control.currency() then original_commission
            when control.has_rates() then coalesce(original_commission * commissions.rate, 0) else 0
        end as fees,
        -- The share is narrowed, so that its product with money fits 38 digits.
        case when control.has_costs() then coalesce(net_revenue * tax.share, 0) else 0 end as taxes,
        case
            when control.has_costs() and leads_order then coalesce(own.value, other.value, 0) else 0
        end as product_cost
    from silver.converted_sales as sales
    left join silver.known_attributions on tracking_key = origin_key
    left join silver.daily_rates as fees on fee_currency = fees.currency and sales.day = fees.day
    left join silver.daily_rates as commissions
        on commission_currency = commissions.currency and sales.day = commissions.day
    left join (select *, cast(value as numeric(9, 8)) as share from silver.costs) as tax
        on tax.kind = 'sales_tax' and sales.day >= tax.since and sales.day < tax.until
    left join silver.costs as own
        on
            own.kind = 'product' and sales.product = own.target
            and sales.day >= own.since and sales.day < own.until
    left join silver.costs as other
        on
            other.kind = 'product' and other.target is null
            and sales.day >= other.since and sales.day < other.until
) as costed
