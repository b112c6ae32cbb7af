-- Adds the spend of the moment that the session looks at.
insert into shares
select
    $is_now, source, null, line_key, day, coalesce(campaign, campaign_id), 0, 0, coalesce(spend, 0),
    original_spend, profit
from silver.priced_spend
inner join moved_spend using (source, day, line_key)
where day between cast($first_day as date) and cast($last_day as date);
