-- How much of a payment goes back when some does, in whole per cent, as far as `now` had shown.
with returned as (
    select
        'refunded' as ending,
        amount,
        case when last_refunded <= $now then refunds else first_refund end as part
    from timelines
    where refunded <= $now
    union all
    select 'charged_back' as ending, amount, chargebacks as part
    from timelines
    where charged_back <= $now
)

select
    ending,
    floor(cast(part as double precision) * 100 / amount + 0.5) as percent,
    cast(sum(amount) as double precision) as amount
from returned
where amount > 0
group by 1, 2
order by 1, 2;
