-- For BI tools. Columns are only ever added, at the end.
select
    source, day, timezone, channel, campaign_id, campaign, adset_id, adset, ad_id, ad, spend,
    impressions, clicks, platform_purchases, platform_revenue, spread_from is not null as is_spread,
    lacks_rate, original_currency, original_spend
from silver.priced_spend
