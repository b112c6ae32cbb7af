-- Adds to `touched` the same payments under their other ids.
drop table if exists other_refs;
create temp table other_refs as
select alias_ref as ref from silver.sale_versions
where alias_ref is not null and ref in (select ref from touched)
union all
select ref from silver.sale_versions
where alias_ref is not null and alias_ref in (select ref from touched);
analyze other_refs;

insert into touched
select ref from other_refs
where not exists (select 1 from scope where scope.ref = other_refs.ref);
analyze touched;
