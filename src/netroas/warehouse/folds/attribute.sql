-- A row per place and per tracking: where it belongs. All of them when spend has changed, else only
-- the trackings that are new. The answer depends on what is stored, never on what came first.

drop table if exists pending_trackings;
create temp table pending_trackings as
select
    *,
    unpaid_medium is not null
    and not exists (select 1 from identified where adset_slug = unpaid_medium) as is_unpaid
from silver.trackings as trackings
where
    $everything
    or not exists (
        select 1 from silver.attributions as done
        where done.origin_key = trackings.tracking_key
    );
analyze pending_trackings;

-- Everything that a clue could mean, within the channel that the order states.
drop table if exists candidates;
create temp table candidates as
with nodes as (
    select
        'campaign' as level, own_campaign as id, campaign_slug as slug,
        channel, account, campaign_key, null as adset_key, null as ad_key
    from identified
    union
    select 'adset', own_adset, adset_slug, channel, account, campaign_key, adset_key, null
    from identified
    union
    select 'ad', own_ad, ad_slug, channel, account, campaign_key, adset_key, ad_key
    from identified
),

labels as (
    select *, 'id' as kind, id as value from nodes
    union all
    select *, 'name', slug from nodes
    union all
    select *, 'idless_name', slug from nodes where id is null
)

select
    tracking_key,
    level,
    kind,
    clues.preference,
    clues.is_decisive,
    trackings.names_campaign,
    coalesce(labels.channel = trackings.channel, false) as is_in_channel,
    labels.channel,
    labels.account,
    labels.campaign_key,
    labels.adset_key,
    labels.ad_key
from silver.clues as clues
inner join labels using (level, kind, value)
inner join pending_trackings as trackings using (tracking_key)
where
    clues.is_decisive
    or ((labels.channel != trackings.channel) is not true and not trackings.is_unpaid);
analyze candidates;

-- The best candidates of each level. A name must lie within what the level above has found.
drop table if exists hits;
create temp table hits as
with campaign_hits as (
    select *
    from (
        select
            *,
            rank() over (partition by tracking_key order by preference, not is_in_channel) as place
        from candidates
        where level = 'campaign'
    ) as ranked
    where place = 1
),

in_campaign as (
    select candidates.*
    from candidates
    left join (select distinct tracking_key from campaign_hits) as any_hit using (tracking_key)
    left join (select distinct tracking_key, campaign_key from campaign_hits) as same
        on candidates.tracking_key = same.tracking_key
            and candidates.campaign_key = same.campaign_key
    where
        candidates.level != 'campaign'
        and (
            candidates.is_decisive
            or same.campaign_key is not null
            or candidates.campaign_key is null -- its export had no campaign column
            or (not candidates.names_campaign and any_hit.tracking_key is null)
        )
),

adset_hits as (
    select *
    from (
        select
            *,
            rank() over (
                partition by tracking_key
                order by preference, not is_in_channel, campaign_key is null
            ) as place
        from in_campaign
        where level = 'adset'
    ) as ranked
    where place = 1
),

ad_hits as (
    select *
    from (
        select
            in_campaign.*,
            rank() over (
                partition by in_campaign.tracking_key
                order by
                    in_campaign.preference, not in_campaign.is_in_channel,
                    same.adset_key is null, in_campaign.campaign_key is null
            ) as place
        from in_campaign
        left join (select distinct tracking_key from adset_hits) as any_hit using (tracking_key)
        left join (select distinct tracking_key, adset_key from adset_hits) as same
            on in_campaign.tracking_key = same.tracking_key
                and in_campaign.adset_key = same.adset_key
        where
            in_campaign.level = 'ad'
            and (
                in_campaign.is_decisive
                or same.adset_key is not null
                or in_campaign.adset_key is null
                or any_hit.tracking_key is null
            )
    ) as ranked
    where place = 1
)

select *, 3 as depth from ad_hits
union all
select *, 2 from adset_hits
union all
select *, 1 from campaign_hits;
analyze hits;

drop table if exists attributed;
create temp table attributed as
-- A level settles whatever all of its hits agree on.
with agreed as (
    select
        tracking_key,
        depth,
        bool_or(kind = 'id' and level = 'campaign') as knows_campaign_id,
        count(distinct campaign_key) > 1 as is_ambiguous,
        case when min(channel) = max(channel) then min(channel) end as channel,
        case when min(account) = max(account) then min(account) end as account,
        case when min(campaign_key) = max(campaign_key) then min(campaign_key) end as campaign_key,
        case when min(adset_key) = max(adset_key) then min(adset_key) end as adset_key,
        case when min(ad_key) = max(ad_key) then min(ad_key) end as ad_key
    from hits
    group by tracking_key, depth
),

-- An ad implies its ad set and its campaign, so the deepest level speaks first.
found as (
    select
        tracking_key,
        bool_or(knows_campaign_id) as knows_campaign_id,
        bool_or(is_ambiguous) as is_ambiguous,
        any_value(channel order by depth desc) as channel,
        any_value(account order by depth desc) as account,
        any_value(campaign_key order by depth desc) as campaign_key,
        any_value(adset_key order by depth desc) as adset_key,
        max(ad_key) as ad_key,
        count(coalesce(campaign_key, adset_key, ad_key)) > 0 as is_placed
    from agreed
    group by tracking_key
),

-- An id that no spend knows makes a row of its own.
placed as (
    select
        trackings.*,
        found.is_ambiguous,
        case
            when found.is_placed then found.channel
            when trackings.campaign_id is not null then trackings.channel
            when trackings.is_unpaid or trackings.unpaid_medium is null
                then coalesce(trackings.bare_channel, trackings.channel)
            else trackings.channel
        end as found_channel,
        case when found.is_placed then found.account end as account,
        coalesce(found.campaign_key, case
            when found.knows_campaign_id is not true then '?' || trackings.campaign_id
        end) as campaign_key,
        coalesce(found.adset_key, '?' || trackings.adset_id) as adset_key,
        coalesce(found.ad_key, '?' || trackings.ad_id) as ad_key
    from pending_trackings as trackings
    left join found using (tracking_key)
)

select
    placed.tracking_key as origin_key,
    placed.found_channel as channel,
    placed.account,
    placed.campaign_key,
    case
        when placed.campaign_key is not null
            then coalesce(campaigns.campaign_id, placed.campaign_id)
    end as campaign_id,
    case
        when placed.campaign_key is not null then coalesce(campaigns.campaign, placed.campaign)
    end as campaign,
    placed.adset_key,
    coalesce(adsets.adset_id, placed.adset_id) as adset_id,
    coalesce(adsets.adset, placed.adset) as adset,
    placed.ad_key,
    coalesce(ads.ad_id, placed.ad_id) as ad_id,
    coalesce(ads.ad, placed.ad) as ad,
    case
        when placed.campaign_key is not null then null
        when placed.is_ambiguous then 'ambiguous_name'
        when placed.names_campaign then 'no_match'
        when placed.has_macro then 'unfilled_macro'
        when coalesce(placed.adset_key, placed.ad_key) is not null then 'no_match'
        else 'no_tracking'
    end as reason
from placed
left join (select distinct campaign_key, campaign_id, campaign from identified) as campaigns
    using (campaign_key)
left join (select distinct adset_key, adset_id, adset from identified) as adsets using (adset_key)
left join (select distinct ad_key, ad_id, ad from identified) as ads using (ad_key)

union all

select
    place_key, channel, account, campaign_key, campaign_id, campaign, adset_key, adset_id, adset,
    ad_key, ad_id, ad, null
from identified
where $everything;
analyze attributed;
