-- What each rule finds. A key that starts with ? is of an id that no spend has.
select
    rule,
    coalesce(campaign_key not like '?%', false) as campaign,
    coalesce(adset_key not like '?%', false) as adset,
    coalesce(ad_key not like '?%', false) as ad
from control.rules
left join silver.known_attributions using (origin_key)
order by rule;
