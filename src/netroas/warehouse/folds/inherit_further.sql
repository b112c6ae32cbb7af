-- Each order takes what it still lacks from all that its `further` ancestor has inherited so far,
-- and goes on from where that one stopped. So each run doubles the generations that were looked at.
drop table if exists reaching;
create temp table reaching as
select
    own.order_key,
    case
        when own.is_blank and not far.is_blank then far.parent_key
        else coalesce(own.parent_key, far.parent_key)
    end as parent_key,
    own.is_blank and coalesce(far.is_blank, true) as is_blank,
    coalesce(own.customer, far.customer) as customer,
    coalesce(own.pseudonym, far.pseudonym) as pseudonym,
    far.further
from inherited as own
left join inherited as far on own.further = far.order_key;

drop table inherited;
create temp table inherited as select * from reaching;
analyze inherited;
