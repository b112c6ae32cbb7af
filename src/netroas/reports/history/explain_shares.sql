-- Adds the moment that the session looks at.
insert into shares
select
    $is_now, source, payment_id, null, day, coalesce(campaign, campaign_id),
    coalesce(gross_revenue, 0), coalesce(net_revenue, 0), 0, 0, profit
from silver.priced_sales
where
    day between cast($first_day as date) and cast($last_day as date)
    and ref in (select ref from moved_sales);

insert into shares
select
    $is_now, source, null, line_key, day, coalesce(campaign, campaign_id), 0, 0, coalesce(spend, 0),
    original_spend, profit
from silver.priced_spend
inner join moved_spend using (source, day, line_key)
where day between cast($first_day as date) and cast($last_day as date);
analyze shares;

insert into states
select
    $is_now, source, payment_id, order_source, order_id, refunds, chargebacks, net_revenue,
    status not in ('pending', 'failed')
from silver.known_sales
where ref in (select ref from moved_sales) and day is not null and amount is not null;
analyze states;
