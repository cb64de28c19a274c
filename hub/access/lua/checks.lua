local exam = require 'doctor/exam'

return {['mcp-token'] = exam.is_a('string')}
