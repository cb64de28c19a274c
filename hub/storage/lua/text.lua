local text = {}

-- Shortens UTF-8 to about so many bytes, without splitting a character.
function text.cut(whole, bytes)
  return #whole > bytes and whole:sub(1, bytes + 1):gsub('[^\128-\191][\128-\191]*$', '') .. '…' or whole
end

return text
