-- A row per line of spend and day, with its campaign and its tax, in the project's currency.
with rated as (
    select
        source, line_key, spend.day, timezone, channel, campaign_key, campaign_id, campaign,
        adset_key, adset_id, adset, ad_key, ad_id, ad, impressions, clicks, platform_purchases,
        spread_from, spread_to,
        spend.currency as original_currency,
        spend as original_spend,
        -- Not times a rate of 1, since DuckDB is slow to narrow the product.
        cast(case
            when spend.currency = control.currency() then spend
            when control.has_rates() then cast(spend * rate as numeric(28, 12))
        end as numeric(28, 12)) as spend,
        cast(case
            when spend.currency = control.currency() then platform_revenue
            when control.has_rates() then cast(platform_revenue * rate as numeric(28, 12))
        end as numeric(28, 12)) as platform_revenue,
        control.has_rates() and coalesce(rates.is_stale, false) as has_stale_rate
    from silver.known_spend as spend
    left join silver.known_attributions on place_key = origin_key
    left join silver.daily_rates as rates
        on spend.currency = rates.currency and spend.day = rates.day
),

costed as (
    select
        rated.*,
        spend is null and original_spend != 0 as lacks_rate,
        coalesce(spend * coalesce(own.value, channels.value, other.value), 0) as ad_tax
    from rated
    left join silver.costs as own
        on
            own.kind = 'source_ad_tax' and source = own.target
            and day >= own.since and day < own.until
    left join silver.costs as channels
        on
            channels.kind = 'ad_tax' and channel = channels.target
            and day >= channels.since and day < channels.until
    left join silver.costs as other
        on
            other.kind = 'ad_tax' and other.target is null
            and day >= other.since and day < other.until
)

select *, -coalesce(spend, 0) - ad_tax as profit from costed
