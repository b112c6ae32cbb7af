-- Each rule with each tracking that meets all of its conditions. 0 stands for no tracking.
select met.*, fits.tracking_key
from control.rules as met
inner join (
    select rules.rule, trackings.tracking_key
    from control.rules as rules
    cross join (
        select tracking_key from silver.trackings
        union all
        select 0
    ) as trackings
    left join control.rule_conditions as conditions on rules.rule = conditions.rule
    left join silver.tracking_fields as fields
        on conditions.field = fields.field and trackings.tracking_key = fields.tracking_key
    group by rules.rule, trackings.tracking_key
    having bool_and(coalesce(fields.value, '') ~ conditions.pattern) is not false
) as fits using (rule)
