select source, payment_id as id, amount
from silver.known_sales
where day is null or amount is null
order by source, payment_id
limit $shown;
