-- `relisted`: the payments of known people that this commit wrote or closed, or that a rate moved.
drop table if exists relisted;
create temp table relisted as
select ref, control.scatter(customer) as scatter from silver.sales
where
    customer is not null and status not in ('pending', 'failed') -- which no history lists
    and (
        known_from = $commit or known_until = $commit
        or (day >= cast($repriced_from as date) and currency != control.currency())
    );
analyze relisted;
