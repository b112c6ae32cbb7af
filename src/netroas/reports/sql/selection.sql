-- What every report starts from: the period's sales and spend that pass the filters, with their
-- costs. A report's own SQL takes the place of the last line.
with costs as not materialized (
    select
        unnest(cast(:cost_kinds as text[])) as kind,
        unnest(cast(:cost_targets as text[])) as target,
        cast(unnest(cast(:cost_values as text[])) as numeric(24, 12)) as value,
        unnest(cast(:cost_sinces as date[])) as since,
        unnest(cast(:cost_untils as date[])) as until
),

-- Narrowed so that its product with money fits 38 digits, and here rather than once for each sale.
sales_taxes as not materialized (
    select since, until, cast(value as numeric(9, 8)) as rate from costs
    where kind = 'sales_tax'
),

sales as not materialized ( -- noqa: ST03
    select
        sales.*,
        sales.net_revenue * coalesce(tax.rate, 0) as taxes,
        case
            when sales.leads_order then coalesce(own_cost.value, other_cost.value, 0)
            else 0
        end as product_cost
    from silver.priced_sales as sales
    left join sales_taxes as tax on sales.day >= tax.since and sales.day < tax.until
    left join costs as own_cost
        on
            own_cost.kind = 'product' and sales.product = own_cost.target
            and sales.day >= own_cost.since and sales.day < own_cost.until
    left join costs as other_cost
        on
            other_cost.kind = 'product' and other_cost.target is null
            and sales.day >= other_cost.since and sales.day < other_cost.until
    where
        sales.day between cast(:first_day as date) and cast(:last_day as date)
        and (
            cast(:sources as text[]) is null
            or sales.source = any(cast(:gateways as text[]))
            or (
                sales.account = any(cast(:sources as text[]))
                and not sales.account = any(cast(:gateways as text[]))
            )
        )
        and (cast(:channels as text[]) is null or sales.channel = any(cast(:channels as text[])))
        and (
            cast(:campaigns as text[]) is null
            or array[sales.campaign_id, sales.campaign] && cast(:campaigns as text[])
        )
        and (
            cast(:adsets as text[]) is null
            or array[sales.adset_id, sales.adset] && cast(:adsets as text[])
        )
        and (cast(:products as text[]) is null or sales.product = any(cast(:products as text[])))
        and (cast(:kinds as text[]) is null or sales.kind = any(cast(:kinds as text[])))
        and (
            cast(:affiliates as text[]) is null
            or sales.affiliate = any(cast(:affiliates as text[]))
        )
),

spend as not materialized ( -- noqa: ST03
    select
        spend.*,
        spend.spend * coalesce(source_tax.value, channel_tax.value, other_tax.value, 0) as ad_tax
    from silver.priced_spend as spend
    left join costs as source_tax
        on
            source_tax.kind = 'source_ad_tax' and spend.source = source_tax.target
            and spend.day >= source_tax.since and spend.day < source_tax.until
    left join costs as channel_tax
        on
            channel_tax.kind = 'ad_tax' and spend.channel = channel_tax.target
            and spend.day >= channel_tax.since and spend.day < channel_tax.until
    left join costs as other_tax
        on
            other_tax.kind = 'ad_tax' and other_tax.target is null
            and spend.day >= other_tax.since and spend.day < other_tax.until
    where
        spend.day between cast(:first_day as date) and cast(:last_day as date)
        and (cast(:sources as text[]) is null or spend.source = any(cast(:sources as text[])))
        and (cast(:channels as text[]) is null or spend.channel = any(cast(:channels as text[])))
        and (
            cast(:campaigns as text[]) is null
            or array[spend.campaign_id, spend.campaign] && cast(:campaigns as text[])
        )
        and (
            cast(:adsets as text[]) is null
            or array[spend.adset_id, spend.adset] && cast(:adsets as text[])
        )
        -- Spend is never guessed onto a product or an affiliate.
        and cast(:products as text[]) is null
        and cast(:affiliates as text[]) is null
)

select 1;
