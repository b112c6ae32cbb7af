select
    payment_id, day, currency, amount, fee + commission as fees,
    amount - fee - commission - net_gap as gateway_net, net_gap as difference
from silver.known_sales
where source = $source and net_gap is not null
order by day, payment_id;
