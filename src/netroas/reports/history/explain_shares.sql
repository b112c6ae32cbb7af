-- Adds the moment that the session looks at.
insert into shares
select
    $is_now, source, payment_id, line_key, day, coalesce(campaign, campaign_id),
    coalesce(gross_revenue, 0), coalesce(net_revenue, 0), coalesce(spend, 0),
    coalesce(original_spend, 0), profit
from (
    select * from silver.selected($first_day, $last_day, '{}')
    where is_sale and ref in (select ref from moved_sales)
    union all
    select * from silver.selected($first_day, $last_day, '{}')
    where not is_sale and (source, day, line_key) in (select * from moved_spend)
) as moved;
analyze shares;

insert into states
select
    $is_now, source, payment_id, order_source, order_id, refunds, chargebacks, net_revenue,
    status not in ('pending', 'failed')
from silver.known_sales
where ref in (select ref from moved_sales) and day is not null and amount is not null;
analyze states;
