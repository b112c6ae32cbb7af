-- Each selected day's net revenue as it stood at `now` and as it stands at last, in cents.
select
    sales.day,
    cast(sum(
        case when timelines.paid <= $now then timelines.amount else 0 end
        - case
            when timelines.last_refunded <= $now then timelines.refunds
            when timelines.refunded <= $now then timelines.first_refund
            else 0
        end
        - case when timelines.charged_back <= $now then timelines.chargebacks else 0 end
    ) as bigint) as stood,
    cast(sum(case
        when timelines.paid is null then 0
        else timelines.amount - timelines.refunds - timelines.chargebacks
    end) as bigint) as outcome,
    min(timelines.known) as known
from silver.selected($first_day, $last_day, $filters) as sales
inner join timelines using (ref, payment_id)
where sales.is_sale
group by sales.day
order by sales.day;
