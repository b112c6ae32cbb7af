-- A pending payment stops counting as pending once it has lapsed or was retried. Its status stays.
-- Only those in `sales`, from `first_day` to `last_day`, can have gained or lost a retry.
drop table if exists awaited;
create temp table awaited as
with reads as (
    select source, max(read_at) as read_at
    from control.known_windows
    where provides = 'sales'
    group by source
),

candidates as (
    select * from silver.sales
    where known_until = 2147483647 and pending > 0
    union all
    select * from {sales}
    where
        known_until = 2147483647 and given_up is not null
        and day between cast($first_day as date) and cast($last_day as date)
)

select
    ref,
    payment_id,
    customer,
    source,
    product,
    amount,
    day,
    given_up,
    control.seconds(coalesce(created_at, sold_at)) as started,
    control.seconds(reads.read_at) - control.seconds(coalesce(created_at, sold_at))
    >= 86400 * case method when 'pix' then 3 when 'boleto' then 45 end as has_lapsed
from candidates
left join reads using (source);
analyze awaited;

drop table if exists changed;
create temp table changed as
with retried as (
    select awaited.ref, awaited.payment_id
    from awaited
    inner join {sales} as paid using (customer)
    where
        awaited.has_lapsed is not true
        and awaited.day between cast($first_day as date) and cast($last_day as date)
        and paid.day between cast($first_day as date) - 60 and cast($last_day as date) + 4
        and paid.day >= awaited.day - 60
        and paid.known_until = 2147483647
        and paid.status not in ('pending', 'failed')
        -- Only an e-mail address is the same customer in another source.
        and (customer like '%@%' or paid.source = awaited.source)
        and coalesce(paid.product = awaited.product, paid.amount = awaited.amount)
        and control.seconds(coalesce(paid.paid_at, paid.created_at, paid.sold_at))
        - awaited.started between 0 and 3 * 86400

    union

    -- Forgetting a customer moves no figure.
    select ref, payment_id from silver.sales
    where given_up = 'retried' and customer is null
),

decided as (
    select
        ref,
        payment_id,
        awaited.given_up as was,
        case
            when awaited.has_lapsed then 'lapsed'
            when retried.ref is not null then 'retried'
        end as given_up
    from awaited
    left join retried using (ref, payment_id)
)

select ref, payment_id, given_up from decided
where (was is null) != (given_up is null);
analyze changed;
