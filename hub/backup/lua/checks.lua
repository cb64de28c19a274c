local exam = require 'doctor/exam'

return {backup = exam.expires, ['backup-changed'] = exam.is_a('set')}
