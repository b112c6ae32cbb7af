-- The site's own figures, a row a day, and a row per query or page if `by` asks for them. The three
-- levels hold the same clicks, so they never meet in one sum.
select
    case when query is null and page is null then day end as day,
    coalesce(query, page) as name,
    sum(clicks) as clicks,
    sum(impressions) as impressions,
    -- A position is an average over impressions.
    sum(position * cast(impressions as numeric(18, 0))) as positions,
    array_agg(distinct timezone) as timezones
from silver.search
where
    day between cast($first_day as date) and cast($last_day as date)
    and source = any(cast($sites as text[]))
    and (query is null or cast($by as text) = 'query')
    and (page is null or cast($by as text) = 'page')
group by 1, 2;
