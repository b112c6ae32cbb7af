-- A row per version that is to be folded.
drop table if exists scope;
create temp table scope as
select ref, order_ref, parent_ref from silver.sale_versions
where $is_everything;
analyze scope;
