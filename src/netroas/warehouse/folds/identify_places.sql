-- A row per place: which campaign, ad set and ad it is, and what each is called now.
--
-- An id identifies within its channel. A name without one identifies within its parent, and takes
-- the id of the one namesake there that has an id, so that exports and the API agree.
drop table if exists identified;
create temp table identified as
with latest as (
    select place_key, max(day) as last_day
    from silver.known_spend
    group by place_key
),

-- A place that no current spend uses still lends a former name to its id.
places as (
    select places.*, latest.last_day, coalesce(places.channel, '') as scope
    from silver.places as places
    left join latest using (place_key)
    where
        latest.last_day is not null
        or (
            coalesce(places.campaign_id, places.adset_id, places.ad_id) is not null
            and places.place_key in (select place_key from silver.live_spend_versions)
        )
),

campaigns as (
    select
        *,
        coalesce(
            scope || '/' || own_campaign, source || '/' || scope || '~' || campaign
        ) as campaign_key
    from (
        select
            *,
            coalesce(campaign_id, case
                when campaign_slug is not null
                    and min(campaign_id) over namesakes = max(campaign_id) over namesakes
                    then min(campaign_id) over namesakes
            end) as own_campaign
        from places
        window namesakes as (partition by source, scope, campaign_slug)
    ) as adopted
),

adsets as (
    select
        *,
        coalesce(
            scope || '/' || own_adset, coalesce(campaign_key, source) || '~' || adset
        ) as adset_key
    from (
        select
            *,
            coalesce(adset_id, case
                when adset_slug is not null
                    and min(adset_id) over namesakes = max(adset_id) over namesakes
                    then min(adset_id) over namesakes
            end) as own_adset
        from campaigns
        window namesakes as (partition by source, campaign_key, adset_slug)
    ) as adopted
),

ads as (
    select
        *,
        coalesce(
            -- Google's ad ids repeat across ad groups.
            case when scope = 'google' then coalesce(adset_key, scope) else scope end
            || '/' || own_ad,
            coalesce(adset_key, campaign_key, source) || '~' || ad
        ) as ad_key
    from (
        select
            *,
            coalesce(ad_id, case
                when ad_slug is not null and min(ad_id) over namesakes = max(ad_id) over namesakes
                    then min(ad_id) over namesakes
            end) as own_ad
        from adsets
        window namesakes as (partition by source, campaign_key, adset_key, ad_slug)
    ) as adopted
)

select
    place_key,
    channel,
    source as account,
    campaign_key,
    own_campaign,
    campaign_slug,
    coalesce(own_campaign, campaign) as campaign_id,
    first_value(campaign) over (
        partition by campaign_key
        order by campaign is null asc, last_day desc nulls last, campaign asc
    ) as campaign,
    adset_key,
    own_adset,
    adset_slug,
    coalesce(own_adset, adset) as adset_id,
    first_value(adset) over (
        partition by adset_key
        order by adset is null asc, last_day desc nulls last, adset asc
    ) as adset,
    ad_key,
    own_ad,
    ad_slug,
    coalesce(own_ad, ad) as ad_id,
    first_value(ad) over (
        partition by ad_key
        order by ad is null asc, last_day desc nulls last, ad asc
    ) as ad
from ads;
analyze identified;
