-- How much there was to learn from at `now`, and how much of it lacks a time.
select
    min(started) as first_sale,
    count(*) filter (where paid <= least(known, $now) - $seasoned) as seasoned,
    max(least(known, $now) - paid) as longest,
    cast(sum(amount) filter (where paid <= $now) as double precision) as amount,
    count(*) filter (where paid <= $now) as captured,
    count(*) filter (where is_renewal) as renewals,
    count(*) filter (where paid <= $now and method != 'card') as awaited,
    count(*) filter (where paid <= $now and paid_by is not null) as awaited_untimed,
    count(*) filter (where least(refunded, charged_back) is not null) as returned,
    count(*) filter (where least(refunded, charged_back) is not null and not is_timed)
        as returned_untimed,
    -- These may have gone back before `now` or after it.
    count(*) filter (where least(refunded, charged_back) > $now and not is_timed) as unplaced
from timelines
where started <= $now;
