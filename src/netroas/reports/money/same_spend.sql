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
),

suspects as (
    select
        one.source as first_source, other.source as second_source, day, one.currency, one.channel,
        one.campaign_id, one.campaign_slug, least(one.spend, other.spend) as amount
    from campaign_days as one
    inner join campaign_days as other using (day, campaign_id)
    where one.source < other.source and (one.channel != other.channel) is not true

    union all

    -- Two accounts can share a campaign's name, but hardly its spend too.
    select
        one.source, other.source, one.day, one.currency, one.channel, one.campaign_id,
        one.campaign_slug, least(one.spend, other.spend)
    from campaign_days as one
    inner join campaign_days as other
        on
            one.day = other.day
            and coalesce(one.campaign_slug, '') = coalesce(other.campaign_slug, '')
    where
        one.source < other.source
        and (one.channel != other.channel) is not true
        and (one.campaign_id is null or other.campaign_id is null)
        and abs(one.spend - other.spend) <= 0.02 * one.spend
)

select
    first_source, second_source, currency, count(*) as shared, sum(amount) as amount,
    min(coalesce(campaign_id, campaign_slug, channel, '') || ' ' || cast(day as text)) as example
from suspects
group by first_source, second_source, currency
order by first_source, second_source, currency;
