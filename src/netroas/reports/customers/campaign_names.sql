select
    campaign_key as row_key, min(campaign_id) as id, min(campaign) as name,
    min(channel) as channel
from silver.known_attributions
where campaign_key is not null
group by campaign_key;
