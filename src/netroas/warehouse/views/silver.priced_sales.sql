-- A row per payment that counts, with its campaign, its costs and its profit before ads.
select *, coalesce(net_revenue, 0) - fees - product_cost - shipping_cost - taxes as profit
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
            )
            or (
                shipping_currency != control.currency()
                and (not control.has_rates() or shippings.rate is null)
            )
            or lacks_cost_rate,
            false
        ) as lacks_rate,
        control.has_rates() and coalesce(
            sales.is_stale or fees.is_stale or commissions.is_stale or shippings.is_stale
            or has_stale_cost_rate,
            false
        ) as has_stale_rate,
        case
            when control.has_costs() and lacks_fee and fee_rate is not null and original_revenue > 0
                -- Not times a rate of 1, since DuckDB is slow to narrow the product.
                then fixed_fee + case
                        when original_currency = control.currency()
                            -- Of 18 digits, DuckDB would leave only four before the point.
                            then cast(original_revenue as numeric(24, 6)) * fee_rate
                        else coalesce(cast(gross_revenue * fee_rate as numeric(38, 16)), 0)
                    end
            when fee_currency = control.currency() then original_fee
            when control.has_rates() then coalesce(original_fee * fees.rate, 0) else 0
        end + case
            when commission_currency = control.currency() then original_commission
            when control.has_rates() then coalesce(original_commission * commissions.rate, 0) else 0
        end as fees,
        case when control.has_costs() then coalesce(net_revenue * tax_rate, 0) else 0 end as taxes,
        case
            when shipping_currency = control.currency() then original_shipping
            when control.has_rates() and shipping_currency is not null
                then coalesce(original_shipping * shippings.rate, 0)
            when control.has_costs() and counts_as_order and shipping_currency is null
                then coalesce(goods_shipping, terms.shipping, 0)
            else 0
        end as shipping_cost,
        case
            when not (leads_order and (control.has_costs() or control.prices_goods())) then 0
            when has_own_cost then goods_cost
            when has_items then coalesce(goods_cost, 0) + coalesce(terms.per_order, 0)
            else coalesce(terms.per_unit, 0) + coalesce(terms.per_order, 0)
        end as product_cost,
        case when coalesce(terms.per_unit, terms.per_order) is null then bare_products end
            as uncosted,
        terms.fee_rate,
        terms.tax_rate -- which the statement gives back with a refund
    from silver.costed_sales as sales
    left join silver.known_attributions on tracking_key = origin_key
    left join silver.terms as terms
        on
            sales.source = terms.source and coalesce(sales.method, '') = terms.method
            and sales.day >= terms.since and sales.day < terms.until
    left join silver.daily_rates as fees on fee_currency = fees.currency and sales.day = fees.day
    left join silver.daily_rates as commissions
        on commission_currency = commissions.currency and sales.day = commissions.day
    left join silver.daily_rates as shippings
        on shipping_currency = shippings.currency and sales.day = shippings.day
) as costed
