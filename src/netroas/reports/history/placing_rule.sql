-- The rule that placed a sale: the first that fits it, an overriding one before all.
select fits.rule, trackings.description as tracking
from silver.known_sales as sales
left join silver.trackings as own on sales.tracking_key = own.tracking_key
inner join silver.rule_fits as fits
    on
        fits.tracking_key = coalesce(
            case when own.is_blank is not false then sales.parent_key end, sales.tracking_key, 0
        )
left join silver.trackings as trackings on fits.tracking_key = trackings.tracking_key
where
    ref = $ref and payment_id = $payment_id and day between since and until
    and coalesce(coalesce(sales.product, '') ~ fits.product, true)
    and coalesce(coalesce(sales.affiliate, '') ~ fits.affiliate, true)
order by fits.is_override desc, fits.rule asc
limit 1;
