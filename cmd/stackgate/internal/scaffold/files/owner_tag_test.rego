package stackgate.resource.owner_tag_test

import data.stackgate.resource.owner_tag

test_a_bucket_with_an_owner_passes if {
	count(owner_tag.deny) == 0 with input as {"type": "aws_s3_bucket", "after": {"tags_all": {"Owner": "platform"}}}
}

test_a_bucket_without_tags_is_denied if {
	count(owner_tag.deny) == 1 with input as {"type": "aws_s3_bucket", "after": {}}
}

test_other_types_need_no_owner if {
	count(owner_tag.deny) == 0 with input as {"type": "aws_subnet", "after": {}}
}
