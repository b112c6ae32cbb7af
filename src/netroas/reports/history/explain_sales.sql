-- Adds the sales of the moment that the session looks at.
insert into shares
select
    $is_now, source, payment_id, null, day, coalesce(campaign, campaign_id),
    coalesce(gross_revenue, 0), coalesce(net_revenue, 0), 0, 0, profit
from silver.priced_sales
where
    day between cast($first_day as date) and cast($last_day as date)
    and ref in (select ref from moved_sales);
analyze shares;

insert into states
select
    $is_now, source, payment_id, order_source, order_id, refunds, chargebacks, net_revenue,
    status not in ('pending', 'failed')
from silver.known_sales
where ref in (select ref from moved_sales) and day is not null and amount is not null;
analyze states;
