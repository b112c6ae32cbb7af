-- The items of a payment's order, the largest first. Their cost falls on the payment that leads it.
select sku, product, quantity, case when leads_order then cost else 0 end as cost
from silver.item_costs
where ref = $ref and payment_id = $payment_id
order by share_to desc;
