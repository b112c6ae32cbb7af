-- A row per pair of sources that seem to hold the same campaign-days of the period, and currency.
with campaign_days as (
    select
        spend.source, spend.day, spend.currency, places.channel, places.campaign_id,
        places.campaign_slug, sum(spend.spend) as spend
    from silver.known_spend as spend
    inner join silver.places as places using (place_key)
    where
        spend.spend > 0
        and spend.day between cast($first_day as date) and cast($last_day as date)
    group by 1, 2, 3, 4, 5, 6
)

select
    one.source as first_source, other.source as second_source, one.currency, count(*) as shared,
    sum(least(one.spend, other.spend)) as amount,
    min(concat_ws(' ', coalesce(one.campaign_id, one.campaign_slug, one.channel), day)) as example
from campaign_days as one
inner join campaign_days as other using (day)
where
    one.source < other.source and (one.channel != other.channel) is not true
    -- Two accounts can share a campaign's name, but hardly its spend too.
    and coalesce(
        one.campaign_id = other.campaign_id,
        one.campaign_slug is not distinct from other.campaign_slug
        and abs(one.spend - other.spend) <= 0.02 * one.spend
    )
group by 1, 2, 3
order by 1, 2, 3;
