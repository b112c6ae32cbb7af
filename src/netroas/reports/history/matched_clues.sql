-- For each level of a tracking's attribution, the best of its clues that names what was found.
with found as (
    select * from silver.known_attributions where origin_key = $tracking
),

names as (
    select places.*, own.campaign_key, own.adset_key, own.ad_key
    from silver.places as places
    inner join silver.known_attributions as own on places.place_key = own.origin_key
),

labels as (
    select 'campaign' as level, names.campaign_id as id, names.campaign_slug as slug
    from names inner join found using (campaign_key)
    union
    select 'adset', names.adset_id, names.adset_slug
    from names inner join found using (adset_key)
    union
    select 'ad', names.ad_id, names.ad_slug
    from names inner join found using (ad_key)
)

select distinct on (clues.level)
    clues.level,
    case when clues.kind = 'id' then 'id' else 'name' end as kind,
    clues.value
from silver.clues as clues
inner join labels
    on
        clues.level = labels.level
        and clues.value = case when clues.kind = 'id' then labels.id else labels.slug end
where clues.tracking_key = $tracking
order by clues.level, clues.preference, clues.value;
