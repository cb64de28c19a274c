local text = {}

-- Shortens UTF-8 to about so many bytes, without splitting a character.
function text.cut(whole, bytes)
  return #whole > bytes and whole:sub(1, bytes + 1):gsub('[^\128-\191][\128-\191]*$', '') .. '…' or whole
end

-- Cuts one field of a record if it is longer than so many bytes, and then names it in the record's `shortened`.
-- Returns whether it did.
function text.shorten(record, field, bytes)
  if not record[field] or #record[field] <= bytes then return false end
  record[field], record.shortened = text.cut(record[field], bytes), {field}
  return true
end

return text
