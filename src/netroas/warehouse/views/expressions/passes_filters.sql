select
    -- A source is a gateway, or else an ad account with the sales that it brought.
    (
        control.allows(filters, 'source', source)
        or (
            control.allows(filters, 'source', account)
            and control.allows(filters, 'account', account)
        )
    )
    and control.allows(filters, 'channel', channel)
    and control.allows_any(filters, 'campaign', campaign_key, campaign_id, campaign)
    and control.allows_any(filters, 'adset', adset_key, adset_id, adset)
    and control.allows_any(filters, 'ad', ad_key, ad_id, ad)
    and control.allows(filters, 'creative', ad)
    -- Spend is never guessed onto a product or an affiliate, and stands against any kind of order,
    -- or any evidence.
    and control.allows(filters, 'product', product)
    and control.allows(filters, 'affiliate', affiliate)
    and (control.allows(filters, 'kind', kind) or not is_sale)
    and (control.allows(filters, 'evidence', evidence) or not is_sale)
