-- The lead that placed a sale: of its buyer's in the window, the one with the tracking it took.
select
    leads.source,
    leads.day,
    case when not leads.is_date_only then leads.created_at end as created_at,
    case when leads.origin_key != coalesce(leads.tracking_key, 0) then leads.rule end as rule,
    trackings.description as tracking
from silver.known_sales as sales
inner join silver.known_leads as leads
    on
        coalesce(sales.customer, sales.pseudonym) = leads.customer
        and sales.origin_key = leads.origin_key
left join silver.trackings as trackings on leads.tracking_key = trackings.tracking_key
where
    ref = $ref and payment_id = $payment_id
    and (leads.customer like '%@%' or leads.source = order_source)
    and case
        when sales.is_date_only or leads.is_date_only
            then sales.day - leads.day between 0 and $lead_window / 86400.0
        else control.seconds(sold_at) - control.seconds(leads.created_at) between 0 and $lead_window
    end
order by control.seconds(leads.created_at) * case when $picks_last then -1 else 1 end, leads.source
limit 1;
