-- Takes out the payments in `relisted`, and all the others of their people.
delete from silver.latest_histories
where ref in (
        select ref from relisted
        union all
        select ref from silver.sales
        where
            known_until = 2147483647 and customer is not null
            and control.scatter(customer) in (select scatter from relisted)
    );
