-- Each campaign with the names and ids that spend has given it, its ad sets and its ads.
select distinct
    found.campaign_key,
    found.campaign_id as label,
    found.channel,
    places.campaign,
    places.campaign_id,
    places.adset_id,
    places.ad_id
from silver.places as places
inner join silver.known_attributions as found on places.place_key = found.origin_key
where found.campaign_key is not null;
