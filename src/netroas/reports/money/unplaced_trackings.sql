-- A row per field of each tracking that finds no ad, in any period.
select
    trackings.tracking_key,
    trackings.value as shown,
    trackings.channel,
    trackings.unpaid_medium is not null as is_unpaid,
    fields.field,
    fields.value
from silver.trackings as trackings
inner join silver.known_attributions as found on trackings.tracking_key = found.origin_key
inner join silver.tracking_fields as fields on trackings.tracking_key = fields.tracking_key
where found.campaign_key is null and found.account is null;
